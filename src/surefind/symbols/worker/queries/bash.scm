(comment) @comment

((function_definition name: (_) @name) @function (#set! refine "shell.in_library"))
; `NAME=value command` only sets the environment of that command.
(command (variable_assignment name: (_) @name) @ignore)
((variable_assignment name: (_) @name) @variable
  (#match? @name "^[^a-z]*[A-Z][^a-z]*$") (#set! not-in "callable"))
