; inherits: ecmascript

(class_heritage (_) @base)
; Of `extends Mixin(Base)`, both names.
(class_heritage (call_expression arguments: (arguments [(identifier) (member_expression) (call_expression)] @base)))

((field_definition property: (_) @name value: (_) @value) @function (#set! refine "javascript.bound"))
((field_definition "static" property: (_) @name) @constant (#match? @name "^[^a-z]*[A-Z][^a-z]*$"))
(field_definition property: (_) @name) @field
