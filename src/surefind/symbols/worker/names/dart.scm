(class_body) @scope.class
[(function_body) (function_expression) (block) (for_statement)] @scope.block
[(function_signature name: (_) @name @mention) (getter_signature name: (_) @name @mention)
 (static_final_declaration . (identifier) @name) (initialized_identifier . (identifier) @name)
 (initialized_variable_definition name: (_) @name) (for_loop_parts name: (_) @name)]
(formal_parameter_list) @scope.block
([(method_signature (_ (formal_parameter_list (formal_parameter (identifier) @name))))
  (function_signature (formal_parameter_list (formal_parameter (identifier) @name)))]
  . (function_body) @in)
(function_expression (formal_parameter_list (formal_parameter (identifier) @name)) body: (_) @in @scope.block)
((this) @this @of . (selector (unconditional_assignable_selector (identifier) @key @member)))
[(unconditional_assignable_selector (identifier) @key)
 (conditional_assignable_selector (identifier) @key) (cascade_selector (identifier) @key)]
(label (identifier) @label)
(identifier) @reference
[(comment) (documentation_comment) (import_or_export)] @mention
