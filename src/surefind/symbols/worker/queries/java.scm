[(line_comment) (block_comment)] @comment
(import_declaration) @import

[(class_declaration name: (_) @name) (record_declaration name: (_) @name)] @class
[(interface_declaration name: (_) @name) (annotation_type_declaration name: (_) @name)] @interface
(enum_declaration name: (_) @name) @enum
(enum_constant name: (_) @name) @constant.member
(superclass (_) @base)
[(super_interfaces (type_list (_) @base)) (extends_interfaces (type_list (_) @base))]

[(method_declaration name: (_) @name !body)
 (annotation_type_element_declaration name: (_) @name)] @method.signature
[(method_declaration name: (_) @name)
 (constructor_declaration name: (_) @name)
 (compact_constructor_declaration name: (_) @name)] @method
((argument_list (lambda_expression) @callback) (#set! refine "calls.argument"))

(constant_declaration declarator: (_ name: (_) @name)) @constant
((field_declaration (modifiers) @_words declarator: (_ name: (_) @name)) @constant
  (#match? @_words "\\bstatic\\b") (#match? @_words "\\bfinal\\b"))
(field_declaration declarator: (_ name: (_) @name)) @field
(record_declaration parameters: (_ (formal_parameter name: (_) @name) @field))
