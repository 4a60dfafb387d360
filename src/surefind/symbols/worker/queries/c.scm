; For the skeleton, which has no comments or directives. C++ and Objective-C build on this.

; In a function, what looks like another is a macro that opens a loop.
((function_definition declarator: (_) @name) @function
  (#set! not-in "callable") (#set! refine "c.function"))
([(declaration declarator: (_) @name) (field_declaration declarator: (_) @name)] @variable
  (#set! not-in "callable") (#set! refine "c.declaration"))
; The lines of `typedef struct { ... } name, *pointer;` belong to the first name.
((type_definition declarator: (_) . declarator: (_) @name) @typedef.member (#set! refine "c.name"))
((type_definition declarator: (_) @name) @typedef (#set! refine "c.name"))
((struct_specifier name: (_) @name body: (_)) @struct (#set! refine "c.name"))
((union_specifier name: (_) @name body: (_)) @union (#set! refine "c.name"))
((enum_specifier name: (_) @name body: (_)) @enum (#set! refine "c.name"))
(enumerator name: (_) @name) @constant.member
