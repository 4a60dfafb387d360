; inherits: c

((class_specifier name: (_) @name body: (_)) @class (#set! refine "c.name"))
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)
((alias_declaration name: (_) @name) @type (#set! refine "c.name"))
(concept_definition name: (_) @name) @concept
(namespace_definition name: (_) @name) @namespace.scope
