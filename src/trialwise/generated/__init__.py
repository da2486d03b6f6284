"""Files of the repository that are made from the code. `make docs` or `make stan` writes them again."""
