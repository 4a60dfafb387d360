(template_body) @scope.class
(function_definition name: (_) @name) @scope.function @value
[(block) (indented_block) (lambda_expression) (case_clause) (for_expression)] @scope.block
[(val_definition pattern: (identifier) @name) (var_definition pattern: (identifier) @name)
 (function_declaration name: (_) @name) (lambda_expression parameters: (identifier) @name)
 (binding name: (_) @name) (enumerator . (identifier) @name)
 (function_definition (parameters (parameter name: (_) @name)))]
((identifier) @this (#eq? @this "this"))
(field_expression value: (_) @of field: (_) @key) @member
(infix_expression operator: (identifier) @key)
(identifier) @reference
[(comment) (block_comment) (import_declaration)] @mention
