; inherits: ecmascript

(function_signature name: (_) @name) @function.signature
[(method_signature name: (_) @name) (abstract_method_signature name: (_) @name)] @method.signature
((pair key: (_) @name value: [(as_expression) (satisfies_expression)] @value) @function
  (#set! refine "javascript.bound"))

(export_statement declaration: (abstract_class_declaration name: (_) @name) @class) @first
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
[(extends_clause value: (_) @base) (implements_clause (_) @base) (extends_type_clause (_) @base)]
; Of `extends Mixin(Base)`, both names.
(extends_clause value: (call_expression arguments: (arguments [(identifier) (member_expression) (call_expression)] @base)))
(type_alias_declaration name: (_) @name) @type
[(internal_module name: (_) @name) (module name: (_) @name)] @namespace
(enum_declaration name: (_) @name) @enum
(enum_body name: (_) @constant.member)
(enum_assignment name: (_) @name) @constant.member

((public_field_definition name: (_) @name value: (_) @value) @function (#set! refine "javascript.bound"))
((public_field_definition "static" name: (_) @name) @constant (#match? @name "^[^a-z]*[A-Z][^a-z]*$"))
(public_field_definition name: (_) @name) @field
((property_signature name: (_) @name) @field (#set! in "interface type"))
; As in `constructor(private store: Store)`.
([(required_parameter [(accessibility_modifier) "readonly"] pattern: (_) @name)
  (optional_parameter [(accessibility_modifier) "readonly"] pattern: (_) @name)] @field
  (#set! in "constructor"))
