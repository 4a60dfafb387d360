[(comment) (documentation_comment)] @comment
(using_directive) @import

(namespace_declaration name: (_) @name) @namespace.scope
; A brace that is missing further in can leave a namespace in pieces.
(compilation_unit (ERROR "namespace" . [(identifier) (qualified_name)] @name) @namespace.scope) @last
(compilation_unit (file_scoped_namespace_declaration name: (_) @name) @namespace.scope) @last
[(class_declaration name: (_) @name) (record_declaration name: (_) @name)] @class
(struct_declaration name: (_) @name) @struct
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(enum_member_declaration name: (_) @name) @constant.member
(delegate_declaration name: (_) @name) @type
((base_list (_) @base) (#set! not-in "enum"))

[(method_declaration name: (_) @name !body)
 (constructor_declaration name: (_) @name !body)
 (local_function_statement name: (_) @name !body)] @function.signature
[(method_declaration name: (_) @name)
 (constructor_declaration name: (_) @name)
 (local_function_statement name: (_) @name)] @function
((destructor_declaration name: (_) @name) @function (#set! name "~{name}"))
((operator_declaration operator: _ @name !body) @function.signature (#set! name "operator {name}"))
([(operator_declaration operator: _ @name) (conversion_operator_declaration type: (_) @name)] @function
  (#set! name "operator {name}"))
((argument_list (argument (lambda_expression)) @callback) (#set! refine "calls.argument"))

[(property_declaration name: (_) @name)
 (event_declaration name: (_) @name)
 (indexer_declaration "this" @name)] @property.value
((field_declaration (modifier) @_word (variable_declaration (variable_declarator name: (_) @name))) @constant
  (#eq? @_word "const"))
((field_declaration
  (modifier) @_one (modifier) @_other (variable_declaration (variable_declarator name: (_) @name))) @constant
  (#any-of? @_one "static" "readonly") (#any-of? @_other "static" "readonly"))
[(field_declaration (variable_declaration (variable_declarator name: (_) @name)))
 (event_field_declaration (variable_declaration (variable_declarator name: (_) @name)))] @field
(record_declaration (parameter_list (parameter name: (_) @name) @field))
