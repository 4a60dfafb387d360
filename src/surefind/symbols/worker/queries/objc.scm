; inherits: c

((method_definition) @method (#set! refine "objective_c.selector"))
((method_declaration) @method.signature (#set! refine "objective_c.selector"))
((property_declaration (struct_declaration (struct_declarator) @name)) @property.value
  (#set! refine "c.name"))
((instance_variable (struct_declaration (struct_declarator) @name)) @field
  (#set! refine "c.name"))
