"""Where work is done: on this machine's cores, or on a cluster."""
