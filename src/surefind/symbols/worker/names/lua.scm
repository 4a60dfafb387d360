(function_declaration name: (identifier) @name) @value
[(function_declaration) (function_definition)] @scope.function
[(block) (for_statement)] @scope.block
(chunk (variable_declaration (_ (variable_list name: (identifier) @name))))
(block (variable_declaration (_ (variable_list name: (identifier) @name))) @rest)
[(parameters name: (_) @name) (for_generic_clause (variable_list name: (_) @name))
 (for_numeric_clause name: (_) @name)]
[(dot_index_expression field: (_) @key) (method_index_expression method: (_) @key)]
(field . name: (identifier) @label)
(identifier) @reference
(comment) @mention
(function_declaration name: [(dot_index_expression) (method_index_expression)] @mention)
