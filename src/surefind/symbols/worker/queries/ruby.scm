(comment) @comment
((call !receiver method: (identifier) @_word) @import (#any-of? @_word "require" "require_relative"))

(class name: [(constant) @name (scope_resolution scope: (_)? @owner name: (_) @name)]) @class
(module name: [(constant) @name (scope_resolution scope: (_)? @owner name: (_) @name)]) @module
(superclass (_) @base)
((call method: (_) @_word arguments: (argument_list [(constant) (scope_resolution)] @base))
  (#any-of? @_word "include" "prepend" "extend") (#set! in "class module"))
((assignment left: (constant) @name) @constant . (heredoc_body) @last)
(assignment left: (constant) @name) @constant

; Below an open parenthesis the grammar can take the next keyword for a name.
((method name: (_) @name) @ignore (#eq? @name "def") (#set! in "errors"))
((method name: (_) @name) @function . (heredoc_body) @last (#set! in "file"))
((method name: (_) @name) @function (#set! in "file"))
([(method name: (_) @name) (singleton_method name: (_) @name)] @method . (heredoc_body) @last)
[(method name: (_) @name) (singleton_method name: (_) @name)] @method
(alias name: (_) @name) @method.member

; Calls that make a method of each name that they are given, or of the first.
((call !receiver method: (_) @_word arguments: (argument_list [(simple_symbol) (string)] @name)) @property.member
  (#match? @_word "^(attr(_reader|_writer)?|[cm]?attr_accessor|class_attribute|delegate)$")
  (#not-match? @name "#[{]") (#set! not-in "callable"))
((call !receiver method: (_) @_word arguments: (argument_list . [(simple_symbol) (string)] @name)) @method.member
  (#any-of? @_word "define_method" "alias_method" "scope" "has_many" "has_one" "belongs_to")
  (#not-match? @name "#[{]") (#set! in "class module"))

((call method: (_) @callee arguments: (argument_list . (string) @name) block: (_) @code) @callback
  (#set! refine "calls.block"))
; `describe Basket do`, and Rake's `task :build do` or `task build: :clean do`.
((call method: (_) @_word arguments: (argument_list . (_) @name) block: (_)) @test
  (#eq? @_word "describe"))
((call
  method: (_) @callee
  arguments: (argument_list . [(simple_symbol) @name (pair key: (_) @name)])
  block: (_)) @callback
  (#any-of? @callee "task" "namespace") (#set! title "{callee}({name})"))
