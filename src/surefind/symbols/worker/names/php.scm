; A variable has its own mark, so it never hides a function or a constant.
(declaration_list) @scope.class
[(function_definition name: (_) @name) (method_declaration name: (_) @name)] @scope.function @value
(const_element . (name) @name)
([(variable_name) (relative_scope)] @this (#any-of? @this "$this" "self" "static"))
[(member_call_expression object: (_) @of name: (name) @key)
 (nullsafe_member_call_expression object: (_) @of name: (name) @key)
 (member_access_expression object: (_) @of name: (name) @key)
 (scoped_call_expression scope: (_) @of name: (name) @key)
 (class_constant_access_expression . (_) @of (name) @key .)] @member
(qualified_name (name) @key)
[(variable_name (name) @label) (argument name: (_) @label)]
(name) @reference
[(comment) (namespace_use_declaration)] @mention
