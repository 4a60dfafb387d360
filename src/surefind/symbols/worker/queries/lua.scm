(comment) @comment
((assignment_statement (expression_list . (function_call name: (identifier) @_callee))) @import
  (#eq? @_callee "require"))

((function_declaration name: (_) @name) @function (#set! refine "names.indexed"))
((arguments (function_definition) @callback) (#set! refine "calls.argument"))
((function_definition) @local (#set! not-in "callable"))

((assignment_statement (variable_list . (_) @name) (expression_list . (function_definition))) @function
  (#set! refine "names.indexed"))
((assignment_statement (variable_list . (_) @name) (expression_list . (table_constructor))) @variable.value
  (#not-match? @name "]$") (#set! in "file") (#set! refine "names.indexed"))
((assignment_statement (variable_list (_) @name) (expression_list) @_values) @constant
  (#match? @name "(^|\\.)[\\d_]*[A-Z][A-Z\\d_]*$") (#not-match? @_values "^require")
  (#set! in "file") (#set! refine "names.indexed"))
((assignment_statement (variable_list [(identifier) (dot_index_expression)] @name) (expression_list) @_values) @variable
  (#not-match? @_values "^require") (#set! in "file") (#set! refine "names.indexed"))

(field "[" name: (identifier) @name) @ignore
(field name: [(identifier) (string)] @name value: (function_definition)) @function
; Only those of a named table itself, and not of the tables inside it.
((expression_list (table_constructor (field name: (identifier) @name) @field)) (#set! in "variable"))
