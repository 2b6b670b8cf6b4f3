"""What the Coq theorems say of an expression on all data at once. Nothing here sees a dataset."""
