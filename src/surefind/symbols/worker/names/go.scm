(package_clause (_) @package)

; Scopes. A function's own scope is its list of parameters, which holds only its result.
[(block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
 (expression_case) (type_case) (default_case) (communication_case)] @scope.block
[(function_declaration name: (_) @name parameters: (_) @scope.function @value)
 (method_declaration name: (_) @name parameters: (_) @scope.function @value)
 (method_elem name: (_) @name parameters: (_) @scope.function @value)]
[(func_literal parameters: (_) @scope.function @of)
 (function_type parameters: (_) @scope.function @of)] @same
(method_declaration receiver: (_ (_ type: (_) @base @value))) @scope.extension
(struct_type) @scope.class
(interface_type) @scope.interface

; Bindings
(type_spec name: (_) @name type: [(struct_type) (interface_type)] @value)
(type_spec
  name: (_) @name
  type: [(type_identifier) (qualified_type) (slice_type) (array_type) (map_type) (function_type)
         (pointer_type) (channel_type) (generic_type)]) @scope.class @value
(type_spec type: [(slice_type) (array_type) (map_type)] @base @value) @in
(type_alias name: (_) @name type: (_) @value)
(_ name: (_) @rest type_parameters: (_ (_ name: (_) @name)))
(method_declaration
  receiver: (_ (_ type: [
    (generic_type type_arguments: (_ (_ (type_identifier) @name)))
    (pointer_type (generic_type type_arguments: (_ (_ (type_identifier) @name))))]))
  name: (_) @rest)
(field_declaration name: (_) @name type: (_) @type)
(field_declaration !name type: (_) @base @value)
(field_declaration !name type: [(type_identifier) @name @value (qualified_type name: (_) @name) @value])
(interface_type (type_elem (_) @base @value))
(function_declaration (parameter_list (parameter_declaration name: (_) @name type: (_) @type)) body: (_) @in)
(method_declaration (parameter_list (parameter_declaration name: (_) @name type: (_) @type)) body: (_) @in)
(func_literal (parameter_list (parameter_declaration name: (_) @name type: (_) @type)) body: (_) @in)
(_ (parameter_list (variadic_parameter_declaration name: (_) @name) @type) body: (_) @in)
(parameter_declaration name: (_) @name)
(_ parameters: (_) @in
   result: [(parameter_list . (_ type: (_) @return @type)) (_simple_type) @return @type])
[(var_spec name: (_) @name type: (_) @type) (const_spec name: (_) @name type: (_) @type)]
[(var_spec . name: (_) @name value: (_ . (_) @value))
 (const_spec . name: (_) @name value: (_ . (_) @value))]
[(var_spec name: (_) @name) (const_spec (identifier) @name)]
(short_var_declaration left: (_ . (_) @name) right: (_ . (_) @value)) @rest
(short_var_declaration left: (_ . (_) . (_) @name) right: (_ . (_) . (_) @value)) @rest
(short_var_declaration left: (_ (_) @name)) @rest
(range_clause left: (_ (_) . (_) @name) ":=" right: (_) @indexed) @rest
(range_clause left: (_ (_) @name) ":=") @rest
(receive_statement left: (_ (_) @name) ":=") @rest
(type_switch_statement alias: (_ (_) @name) value: (_) @outside) @in

; Imports
(import_spec path: (_ (_) @module))
(import_spec !name path: (_ (_) @import @value))
(import_spec name: [(package_identifier) @import (dot) @base] path: (_ (_) @value))

; Expressions
((type_identifier) @literal (#any-of? @literal "string" "int" "int64" "uint64" "bool" "byte"))
(call_expression function: (_) @_make arguments: (_ . (_) @of) (#any-of? @_make "make" "new" "append"))
  @instance
(call_expression function: (_) @of) @call
[(selector_expression operand: (_) @of field: (_) @key)
 (qualified_type package: (_) @of name: (_) @key)] @member
[(composite_literal type: (_) @of) (type_assertion_expression type: (_) @of)
 (type_conversion_expression type: (_) @of)] @instance
(index_expression operand: (_) @of) @item
[(slice_type element: (_) @of) (array_type element: (_) @of)
 (variadic_parameter_declaration type: (_) @of)] @list
(map_type value: (_) @of) @map
[(pointer_type (_) @of) (generic_type type: (_) @of) (parenthesized_expression (_) @of)
 (parenthesized_type (_) @of) (unary_expression operator: ["&" "*"] operand: (_) @of)
 (slice_expression operand: (_) @of)] @same
[(interpreted_string_literal) (raw_string_literal) (int_literal)] @literal
; A key is a field's name in a struct, and a value in a map.
(keyed_element key: (_ (identifier) @label))
[(identifier) (type_identifier) (package_identifier)] @reference
(ERROR (identifier) @key)

[(comment) (import_declaration) (package_clause)] @mention
