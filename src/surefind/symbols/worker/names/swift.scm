[(class_body) (enum_class_body)] @scope.class
(function_declaration name: (simple_identifier) @name) @scope.function @value
[(lambda_literal) (for_statement) (if_statement) (init_declaration)] @scope.block
(_ bound_identifier: (simple_identifier) @data)
(statements (property_declaration name: (_ bound_identifier: (_) @data)) @rest)
; `guard let a = a` reads the outer name, and so does `guard let a`.
(guard_statement bound_identifier: (_) @data) @rest
(guard_statement bound_identifier: (_) @data @value . ["," (else)]) @rest
[(if_statement bound_identifier: (_) @data . "=" . (_) @rest)
 (while_statement bound_identifier: (_) @data . "=" . (_) @rest)
 (if_statement bound_identifier: (_) @data @value @rest . ["," "{"])]
[(parameter name: (simple_identifier) @data) (lambda_parameter name: (simple_identifier) @data)]
(self_expression) @this
(call_expression . (_) @of) @call
(navigation_expression target: (_) @of suffix: (_ suffix: (simple_identifier) @key)) @member
(prefix_expression "." target: (simple_identifier) @key)
[(value_argument_label (_) @label) (parameter external_name: (_) @label)]
(simple_identifier) @reference
[(comment) (multiline_comment) (import_declaration)] @mention
