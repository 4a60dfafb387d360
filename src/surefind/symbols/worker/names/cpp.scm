; What C++ adds to c.scm.
(field_declaration_list) @scope.class
[(lambda_expression) (for_range_loop)] @scope.block
(function_definition declarator: (function_declarator declarator: (field_identifier) @name)) @value
(field_declaration declarator: [(field_identifier) @name (_ . (field_identifier) @name)])
(for_range_loop declarator: [(identifier) @name (_ (identifier) @name)])
(this) @this
(qualified_identifier name: (identifier) @key)
(function_definition (function_declarator declarator: (qualified_identifier) @mention))
