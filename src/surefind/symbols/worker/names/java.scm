(package_declaration [(identifier) (scoped_identifier)] @package)

; Scopes
[(class_declaration name: (_) @name) (enum_declaration name: (_) @name)
 (record_declaration name: (_) @name)] @scope.class @value
[(interface_declaration name: (_) @name) (annotation_type_declaration name: (_) @name)]
  @scope.interface @value
(object_creation_expression type: (_) @base @value (class_body) @scope.class @in)
(enum_constant body: (_) @scope.class @base @in) @value
(method_declaration name: (_) @method parameters: (_) @parameters) @scope.function @value
(constructor_declaration name: (_) @constructor @mention) @scope.function @value
(lambda_expression) @scope.function
[(block) (constructor_body) (for_statement) (enhanced_for_statement) (catch_clause)
 (try_with_resources_statement) (switch_block)] @scope.block

; Bindings
(superclass (_) @base @value)
[(super_interfaces (type_list (_) @base @value)) (extends_interfaces (type_list (_) @base @value))]
(type_parameter (type_identifier) @name (type_bound . (_) @value)?)
(method_declaration type: (_) @return @type)
(annotation_type_element_declaration name: (_) @name)
(local_variable_declaration
  type: (_) @_var declarator: (_ name: (_) @data value: (_) @value) (#eq? @_var "var"))
(local_variable_declaration
  type: (_) @type declarator: (_ name: (_) @data) (#not-eq? @type "var"))
[(field_declaration type: (_) @type declarator: (_ name: (_) @data))
 (constant_declaration type: (_) @type declarator: (_ name: (_) @data))
 (formal_parameter type: (_) @type name: (_) @data)
 (resource type: (_) @type name: (_) @data)
 (instanceof_expression right: (_) @type name: (_) @data)
 (catch_formal_parameter (catch_type) @type name: (_) @data)]
(enhanced_for_statement type: (_) @type name: (_) @data (#not-eq? @type "var"))
(enhanced_for_statement name: (_) @data value: (_) @each)
(spread_parameter (variable_declarator name: (_) @data)) @type
(record_declaration parameters: (_ (formal_parameter type: (_) @type name: (_) @name)))
(enum_constant name: (_) @data) @value @this
(lambda_expression parameters: [(identifier) @data (inferred_parameters (_) @data)])

; Imports
(import_declaration (scoped_identifier name: (_) @import) @value .)
(import_declaration (_) @value . (asterisk) @base)

; Expressions
((type_identifier) @literal (#eq? @literal "String"))
(generic_type . (_) @_name (type_arguments . (_) @of)
  (#any-of? @_name "List" "ArrayList" "Set" "Collection" "Iterable" "Iterator" "Optional")) @list
(generic_type . (_) @_name (type_arguments (_) @of .) (#any-of? @_name "Map" "HashMap")) @map
[(array_type element: (_) @of) (spread_parameter (_unannotated_type) @of)] @list
(this) @this
(super) @super
(field_access object: (_) @of field: (this)) @same
[(field_access object: (_) @of field: (_) @key) (scoped_identifier scope: (_) @of name: (_) @key)
 (scoped_type_identifier . (_) @of (type_identifier) @key .)] @member
(method_invocation object: (_) @of name: (_) @key @member)
(method_invocation name: (_) @of arguments: (_) @arguments) @call
(method_reference . (_) @of (identifier) @key @member .)
(method_reference "::" (identifier) @of) @call
(object_creation_expression (class_body) @of) @instance
(object_creation_expression type: (_) @of) @call
(cast_expression type: (_) @of) @instance
(array_access array: (_) @of) @item
[(generic_type . (_) @of) (parenthesized_expression (_) @of) (catch_type (_) @of)
 (wildcard (_) @of)] @same
(ternary_expression [consequence: (_) @of alternative: (_) @of]) @same
(null_literal) @nothing
(string_literal) @literal
(element_value_pair key: (_) @label)
[(identifier) (type_identifier)] @reference
(ERROR (identifier) @key)

[(line_comment) (block_comment) (import_declaration) (package_declaration)] @mention
