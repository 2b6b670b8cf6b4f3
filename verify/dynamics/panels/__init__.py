"""The engine for any horizon: real steps in balls, and polynomial panels between them."""
