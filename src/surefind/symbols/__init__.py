"""What is defined where: by a parser in a worker process, and by line rules for a cheap mark."""
