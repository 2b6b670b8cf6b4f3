"""The fourth witness: Coq compiles a proof on this machine, and says what it assumes."""
