[(line_comment) (block_comment)] @comment
(import) @import

((class_declaration (modifiers) @_words name: (_) @name) @enum (#match? @_words "(^|\\s)enum\\b"))
(class_declaration "interface" name: (_) @name) @interface
(class_declaration name: (_) @name) @class
; Below an annotation, the grammar can take `annotation class A` for an infix call.
((infix_expression . (identifier) @_word (identifier) @name .) @class (#eq? @_word "annotation"))
(annotated_expression (annotation) @prelude)
[(object_declaration name: (_) @name) (companion_object name: (_) @name)] @object
((companion_object "object" @name !name) @object (#set! name "Companion"))
(type_alias type: (_) @name) @type
(enum_entry (identifier) @name) @constant.member
(object_literal (delegation_specifiers (_) @ignore))
(delegation_specifier) @base

(function_declaration [(user_type) (nullable_type)] @owner name: (_) @name (function_body)) @function
(function_declaration [(user_type) (nullable_type)] @owner name: (_) @name) @function.signature
(function_declaration name: (_) @name (function_body)) @function
(function_declaration name: (_) @name) @function.signature
(secondary_constructor "constructor" @name) @method

((property_declaration
  (variable_declaration (identifier) @name)
  [(getter) (setter) (property_delegate) (lambda_literal)]) @property.value
  (#set! not-in "callable property"))
((property_declaration (modifiers) @_words (variable_declaration (identifier) @name)) @constant
  (#match? @_words "(^|\\s)const\\b") (#set! not-in "callable property"))
((property_declaration "val" (variable_declaration (identifier) @name)) @constant (#set! in "file"))
((property_declaration (variable_declaration (identifier) @name)) @property.member (#set! in "file"))
((property_declaration (variable_declaration (identifier) @name)) @property.field
  (#set! not-in "callable property"))
(class_parameter ["val" "var"] . (identifier) @name) @property.field

((call_expression
  (call_expression . (_) @callee (value_arguments . (value_argument) @name))
  (annotated_lambda) @code) @callback
  (#set! refine "calls.block"))
; Kotest's `"adds a line" { ... }`.
(call_expression . (string_literal) @name . (annotated_lambda)) @test
