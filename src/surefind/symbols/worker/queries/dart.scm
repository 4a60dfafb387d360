[(comment) (documentation_comment)] @comment
(import_or_export) @import
(annotation) @prelude

[(class_definition name: (_) @name)
 (class_definition (mixin_application_class (identifier) @name))
 (extension_declaration name: (_) @name)
 (extension_type_declaration name: (_) @name)] @class
(mixin_declaration (identifier) @name) @trait
(enum_declaration name: (_) @name) @enum
(enum_constant name: (_) @name) @constant.member
; `typedef Name = ...`, or the older `typedef Result Name(...)`.
[(type_alias (type_identifier) @name "=")
 (type_alias (type_identifier) @name . (formal_parameter_list))
 (type_alias (type_identifier) @name . (type_parameters) . (formal_parameter_list))] @type
; In `prefix.Name`, each part is a node.
((type_identifier) @ignore . ".")
[(superclass (type_identifier) @base) (mixins (type_identifier) @base)
 (interfaces (type_identifier) @base) (mixin_application (type_identifier) @base)
 (mixin_declaration (type_identifier) @base)]

([(function_signature name: (_) @name)
  (getter_signature name: (_) @name)
  (setter_signature name: (_) @name)] @function.signature
  (#set! refine "names.with_sibling_body"))
((operator_signature [(binary_operator) "[]" "[]=" "~"] @name) @function.signature
  (#set! name "operator {name}") (#set! refine "names.with_sibling_body"))
([(constructor_signature (identifier) @name . (formal_parameter_list))
  (constant_constructor_signature (identifier) @name . (formal_parameter_list))
  (factory_constructor_signature (identifier) @name . (formal_parameter_list))
  (redirecting_factory_constructor_signature (identifier) @name . (formal_parameter_list))] @function
  (#set! refine "names.with_sibling_body"))

(declaration (static_final_declaration_list (_ . (identifier) @name) @constant)) @first
(declaration (initialized_identifier_list (_ . (identifier) @name) @field)) @first
(program (static_final_declaration_list (_ . (identifier) @name) @constant))
(program (initialized_identifier_list (_ . (identifier) @name) @variable))

; A call is a row of siblings: the callee's parts, and then the arguments.
(([(identifier) (selector)] @callee
  . (selector (argument_part (arguments . (_) @name (argument (function_expression) @code)) @callback)))
  (#set! refine "calls.block"))
