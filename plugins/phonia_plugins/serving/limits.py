"""How much a request may ask of the server."""

MOST_MB = 50
"""A request's whole body."""
MOST_SECONDS = 120
"""Each recording, once it is decoded."""
MOST_FIELD_BYTES = 200
MOST_REQUESTS = 32
"""At once at each endpoint, whether they are being sent, waiting or being answered."""
SENDING_SECONDS = 120
SHORTEST_TOKEN = 16
