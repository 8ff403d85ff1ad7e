"""From a packet to a raw reading, by a function, a model, a file or a cascade."""
