[(comment) (multiline_comment)] @comment
(import_declaration) @import

(class_declaration declaration_kind: "struct" name: (_) @name) @struct
(class_declaration declaration_kind: "enum" name: (_) @name) @enum
(class_declaration declaration_kind: "extension" name: (_) @name) @extension
(class_declaration name: (_) @name) @class
(protocol_declaration name: (_) @name) @interface
(inheritance_specifier) @base
(typealias_declaration "typealias" . (_) @name) @type
(enum_entry name: (simple_identifier) @name) @constant.member

[(function_declaration "func" . name: _ @name !body)
 (protocol_function_declaration "func" . name: _ @name)] @function.signature
(function_declaration "func" . name: _ @name) @function
(init_declaration "init" @name !body) @method.signature
[(init_declaration "init" @name)
 (deinit_declaration "deinit" @name)
 (subscript_declaration "subscript" @name)] @method
(macro_declaration "macro" . (simple_identifier) @name) @macro

((property_declaration
  name: (_) @name [(computed_property) (willset_didset_block) (lambda_literal)]) @property.value
  (#set! not-in "callable property"))
((property_declaration (value_binding_pattern) @_word name: (_) @name) @constant
  (#eq? @_word "let") (#set! in "file"))
((property_declaration (modifiers) @_words (value_binding_pattern) @_word name: (_) @name) @constant
  (#eq? @_word "let") (#match? @_words "\\bstatic\\b") (#set! not-in "callable property"))
((property_declaration name: (_) @name) @property.member (#set! in "file"))
((property_declaration name: (_) @name) @property.field (#set! not-in "callable property"))
(protocol_property_declaration name: (_ (simple_identifier) @name)) @property.field

((call_expression
  (_) @callee . (call_suffix (value_arguments . (value_argument) @name) . (lambda_literal) @code) @callback)
  (#set! refine "calls.block"))
