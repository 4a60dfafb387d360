(function_definition name: (_) @method) @scope.function @value
(program [
  (variable_assignment name: (variable_name) @data)
  (declaration_command (variable_assignment name: (variable_name) @data))])
(function_definition
  body: (_ (declaration_command
    "local" [(variable_name) @data (variable_assignment name: (variable_name) @data)])))
(command (command_name (word) @reference @of)) @call
(variable_name) @reference
(comment) @mention
