[(comment) (block_comment)] @comment
[(import_declaration) (export_declaration)] @import

[(class_definition name: (_) @name) (full_enum_case name: (_) @name)] @class
(trait_definition name: (_) @name) @trait
[(object_definition name: (_) @name) (package_object name: (_) @name)] @object
(given_definition name: (_) @name) @object.value
(enum_definition name: (_) @name) @enum
(simple_enum_case name: (_) @name) @constant.member
(type_definition name: (_) @name) @type
(simple_enum_case (extends_clause (_) @ignore))
(extends_clause (_) @base)

(function_definition name: (_) @name) @function
(function_declaration name: (_) @name) @function.signature

([(block) (indented_block) (case_clause)] @local (#set! not-in "callable"))
((val_definition pattern: (_) @name) @constant (#set! in "file object") (#set! refine "names.unpacked"))
((var_definition pattern: (_) @name) @property.member (#set! in "file") (#set! refine "names.unpacked"))
([(val_definition pattern: (_) @name) (var_definition pattern: (_) @name)
  (val_declaration name: (_) @name) (var_declaration name: (_) @name)] @property.field
  (#set! not-in "callable property") (#set! refine "names.unpacked"))
(class_parameter name: (_) @name) @property.field

; `test("adds a line") { ... }`
((call_expression
  function: (call_expression function: (_) @callee arguments: (arguments . (string) @name))
  arguments: [(block) (case_block) (colon_argument)] @code) @callback
  (#set! refine "calls.block"))
; ScalaTest's `"adds a line" in { ... }`, which may follow `it should`.
((infix_expression
  left: [(string) @name (infix_expression right: (string) @name)]
  operator: (_) @_word
  right: (block)) @test
  (#any-of? @_word "in" "should" "when" "must"))
