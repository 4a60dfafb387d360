; inherits: ecmascript

((field_definition property: (_) @name value: (_) @value) @function (#set! refine "javascript.bound"))
((field_definition "static" property: (_) @name) @constant (#match? @name "^[^a-z]*[A-Z][^a-z]*$"))
(field_definition property: (_) @name) @field
