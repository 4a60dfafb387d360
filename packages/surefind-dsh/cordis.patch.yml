- insert:
    - id: surefind
      name: surefind-dsh
