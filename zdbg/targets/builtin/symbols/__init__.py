"""The engine's functions as C symbols, with addresses and signatures."""
