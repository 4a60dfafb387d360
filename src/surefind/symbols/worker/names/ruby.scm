[(class name: (constant) @name) (module name: (constant) @name)] @scope.class @value
[(method name: (_) @name) (singleton_method name: (_) @name)] @scope.function @value
[(block) (do_block) (lambda)] @scope.block
(assignment left: (constant) @name)
(assignment left: (identifier) @data) @rest
[(method_parameters (identifier) @data) (block_parameters (identifier) @data)
 (optional_parameter name: (_) @data) (keyword_parameter name: (_) @data)
 (block_parameter name: (_) @data) (splat_parameter name: (_) @data)]
(self) @this
(call receiver: (_) @of method: (_) @_new (#eq? @_new "new")) @call
(call receiver: (_) @of method: (_) @key) @member
(call !receiver method: (_) @of) @call
(scope_resolution scope: (_) @of name: (_) @key) @member
[(identifier) (constant)] @reference
[(comment) (setter)] @mention
