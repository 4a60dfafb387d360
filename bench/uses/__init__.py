"""The uses that `definition` gives, against what a compiler says. See docs/uses.md.

These rules were fixed before any result was seen.

- The sample is seeded, from the named functions and methods outside tests that are at the top of
  a file or in a type. Overloads count as one function. Constructors and Python's special methods
  are left out, since the judges bind their uses to the class or to nothing.
- A *true* use is a line with an identifier that the judge binds to the function, under any name.
  A declaration, an import or an export list is none.
- A call that is bound to an interface's or a base's method is a true use of that method alone.
  For an implementation it is *indirect*: it should be listed, and is false if called certain.
- A certain use is *unjudged* if the judge did not compile its file, or could not bind the name on
  its line. Every other certain use that is not true is false.
- A function that `definition` does not find has all its uses missed.
"""
