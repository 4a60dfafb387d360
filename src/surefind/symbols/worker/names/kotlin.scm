(class_declaration (class_body) @scope.class)
(object_declaration (class_body) @scope.class)
(object_literal (class_body) @scope.class)
(function_declaration name: (_) @name) @scope.function @value
[(block) (lambda_literal) (for_statement)] @scope.block
[(variable_declaration . (identifier) @data) (parameter . (identifier) @data)]
(block (property_declaration
  [(variable_declaration . (identifier) @data) (_ (variable_declaration . (identifier) @data))]) @rest)
(for_statement . (_) . (_) @outside . (_)) @in
(this_expression) @this
(call_expression . (_) @of) @call
(navigation_expression . (_) @of (identifier) @key .) @member
(value_argument . (identifier) @label . "=")
(identifier) @reference
[(line_comment) (block_comment) (import)] @mention
