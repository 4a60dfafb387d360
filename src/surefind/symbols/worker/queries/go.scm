(comment) @comment
(import_declaration) @import

(function_declaration name: (_) @name !body) @function.signature
(function_declaration name: (_) @name) @function
(method_declaration receiver: (_ (parameter_declaration type: (_) @owner)) name: (_) @name !body) @method.signature
(method_declaration receiver: (_ (parameter_declaration type: (_) @owner)) name: (_) @name) @method
((method_elem name: (_) @name) @method.signature (#set! in "interface"))
((argument_list (func_literal) @callback) (#set! refine "calls.argument"))

(type_spec name: (_) @name type: (struct_type)) @struct
(type_spec name: (_) @name type: (interface_type)) @interface
[(type_spec name: (_) @name) (type_alias name: (_) @name)] @type
(type_spec type: (struct_type (field_declaration_list (field_declaration !name) @base)))
; An element with several types is a constraint, and brings no methods.
(type_spec type: (interface_type (type_elem . (_) .) @base))
((field_declaration name: (field_identifier) @name) @field
  (#not-eq? @name "_") (#set! not-in "callable"))

((var_spec name: (identifier) @name value: (expression_list . (func_literal) .)) @function
  (#set! not-in "callable"))
((var_spec name: (identifier) @name) @variable.value (#not-eq? @name "_") (#set! not-in "callable"))
((const_spec (identifier) @name) @constant (#not-eq? @name "_") (#set! not-in "callable"))
