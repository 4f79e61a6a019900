# For given events or breathing cycles, each classified alone by the network of `lungs`.
extends: lungs
events: true
head: {use: classifier, hidden: [], balance: none}
training: {epochs: 8, batch_size: 32}
