; What only JavaScript's grammar has, after javascript.scm.
(formal_parameters (identifier) @name)
(field_definition property: (_) @name value: (_) @value)
(_ (class_heritage (_) @base @value) body: (_) @in)
