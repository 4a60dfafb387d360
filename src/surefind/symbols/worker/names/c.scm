[(function_definition) (preproc_function_def)] @scope.function
[(compound_statement) (for_statement)] @scope.block
(function_declarator (parameter_list) @scope.block)

(function_definition declarator: [
  (function_declarator declarator: (identifier) @name)
  (_ (function_declarator declarator: (identifier) @name))
  (_ (_ (function_declarator declarator: (identifier) @name)))]) @value
(preproc_function_def name: (_) @name) @value
[(preproc_def name: (_) @name) (enumerator name: (_) @name)]
(declaration declarator: [
  (identifier) @name
  (pointer_declarator (identifier) @name)
  (array_declarator declarator: (identifier) @name)
  (init_declarator declarator: [(identifier) @name (_ . (identifier) @name)])])
(function_definition
  declarator: [
    (function_declarator (parameter_list (_ declarator: [(identifier) @name (_ (identifier) @name)])))
    (_ (function_declarator
      (parameter_list (_ declarator: [(identifier) @name (_ (identifier) @name)]))))]
  body: (_) @in)

(field_expression argument: (_) @of field: (field_identifier) @key) @member
(field_designator (_) @label)
(identifier) @reference

(comment) @mention
(translation_unit (declaration (function_declarator declarator: (identifier) @mention)))
