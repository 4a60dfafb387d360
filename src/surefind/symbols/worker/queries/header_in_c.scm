; What C's grammar makes of C++ without an error: `class A {}`, and the `using` of an alias.

(function_definition declarator: (identifier)) @misread
([(function_definition type: (type_identifier) @misread)
  (declaration type: (type_identifier) @misread)
  (field_declaration type: (type_identifier) @misread)]
  (#any-of? @misread "using" "class"))
