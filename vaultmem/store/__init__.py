"""One open vault. It gives the rules of memory their catalogue from the index, and their files through git."""
