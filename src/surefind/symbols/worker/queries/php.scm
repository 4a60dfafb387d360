(comment) @comment
[(namespace_use_declaration) (require_expression) (require_once_expression)] @import

(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(trait_declaration name: (_) @name) @trait
(enum_declaration name: (_) @name) @enum
(enum_case name: (_) @name) @constant.member
([(base_clause [(name) (qualified_name)] @base)
  (class_interface_clause [(name) (qualified_name)] @base)
  (use_declaration [(name) (qualified_name)] @base)]
  (#set! not-in "callable"))

(method_declaration name: (_) @name !body) @function.signature
[(function_definition name: (_) @name) (method_declaration name: (_) @name)] @function
((argument [(anonymous_function) (arrow_function)]) @callback (#set! refine "calls.argument"))

(const_element . (name) @name) @constant
((function_call_expression function: (name) @_callee arguments: (arguments . (argument) @name)) @constant
  (#eq? @_callee "define") (#match? @name "^['\"]\\w+['\"]$"))
[(property_element name: (variable_name (name) @name))
 (property_promotion_parameter name: (variable_name (name) @name))] @field
