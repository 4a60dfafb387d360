(comment) @comment

; A library's functions are often called `library::name`.
((function_definition name: (_) @name) @function (#match? @name "::") (#set! refine "names.last_part"))
(function_definition name: (_) @name) @function
; `NAME=value command` only sets the environment of that command.
(command (variable_assignment name: (_) @name) @ignore)
((variable_assignment name: (_) @name) @variable
  (#match? @name "^[^a-z]*[A-Z][^a-z]*$") (#set! not-in "callable"))
