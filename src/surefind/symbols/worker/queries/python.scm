(comment) @comment
(expression_statement . (string) .) @doc
[(import_statement) (import_from_statement) (future_import_statement)] @import
([(assignment left: (identifier) @_list) (augmented_assignment left: (identifier) @_list)] @import
  (#eq? @_list "__all__"))

((decorated_definition
  (decorator) @_decorator
  definition: (function_definition name: (_) @name) @function.overload) @first
  (#any-of? @_decorator "@overload" "@typing.overload"))
(decorated_definition definition: (function_definition name: (_) @name) @function) @first
(decorated_definition definition: (class_definition name: (_) @name) @class) @first
(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @type

(assignment left: (identifier) @name right: (lambda)) @function
((assignment left: (attribute object: (identifier) @_object attribute: (_) @name)) @field
  (#eq? @_object "self") (#set! in "constructor"))

; Types that are assigned.
((assignment left: (identifier) @name type: (_) @_type right: (_)) @type.value
  (#match? @_type "TypeAlias$") (#set! not-in "callable"))
((assignment left: (identifier) @name right: (call function: (_) @_maker)) @type.value
  (#match? @_maker "^(\\w+\\.)?(NewType|TypeVar|NamedTuple|namedtuple|TypedDict|\\w*Enum)$")
  (#set! not-in "callable"))
((assignment left: (identifier) @name !type right: [(subscript) (binary_operator)]) @type.value
  (#match? @name "^_*[A-Z]\\w*[a-z]") (#set! in "file"))

((assignment left: (identifier) @name type: (_) @_type right: (_)) @constant
  (#match? @_type "Final") (#set! in "file"))
((assignment left: (identifier) @name type: (_) @_type right: (_)) @constant.member
  (#match? @_type "Final") (#set! not-in "callable"))
((assignment left: (identifier) @name !right) @field (#set! in "class"))
((assignment left: [(identifier) (pattern_list) (tuple_pattern) (list_pattern)] @name right: (_)) @variable
  (#set! not-in "callable") (#set! refine "names.python_variable"))
