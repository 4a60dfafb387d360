; Every definition is a call of a macro, such as `def`.

(comment) @comment
((call target: (identifier) @_word) @import (#any-of? @_word "alias" "import" "require"))
((unary_operator operand: (call target: (identifier) @_word)) @doc
  (#any-of? @_word "doc" "moduledoc" "typedoc"))
((unary_operator operand: (call target: (identifier) @_word)) @prelude
  (#any-of? @_word "doc" "typedoc" "spec" "impl" "deprecated" "tag"))

((call target: (identifier) @_word (arguments . (alias) @name)) @module
  (#eq? @_word "defmodule") (#set! refine "names.last_part"))
((call target: (identifier) @_word (arguments . (alias) @name)) @interface
  (#eq? @_word "defprotocol") (#set! refine "names.last_part"))
; Many implementations share their protocol's name.
((call target: (identifier) @_word (arguments . (alias) @name)) @module.value
  (#eq? @_word "defimpl") (#set! refine "names.last_part"))
((call target: (identifier) @_word (arguments . (_) @base))
  (#any-of? @_word "use" "behaviour") (#set! in "module interface"))

((call target: (identifier) @_word (arguments . (_) @name .) .) @function.signature
  (#any-of? @_word "def" "defp" "defn" "defnp") (#set! refine "names.elixir_head"))
((call target: (identifier) @_word (arguments . (_) @name)) @function
  (#any-of? @_word "def" "defp" "defn" "defnp" "defdelegate") (#set! refine "names.elixir_head"))
((call target: (identifier) @_word (arguments . (_) @name .) .) @macro.signature
  (#any-of? @_word "defmacro" "defmacrop") (#set! refine "names.elixir_head"))
((call target: (identifier) @_word (arguments . (_) @name)) @macro
  (#match? @_word "^def(macro|guard)p?$") (#set! refine "names.elixir_head"))

((unary_operator operator: "@" operand: (call target: (identifier) @_word (arguments . (_) @name))) @type
  (#any-of? @_word "type" "typep" "opaque") (#set! refine "names.elixir_head"))
((unary_operator operator: "@" operand: (call target: (identifier) @_word (arguments . (_) @name))) @function.signature
  (#any-of? @_word "callback" "macrocallback") (#set! refine "names.elixir_head"))
((unary_operator operator: "@" operand: (call target: (identifier) @name)) @constant.member
  (#not-match? @name "^(typep?|opaque|(macro)?callback|(type|module)?doc|spec|impl|deprecated)$")
  (#not-match? @name "^((module)?tag|behaviour|derive|compile|enforce_keys|dialyzer)$")
  (#set! in "module"))

((call
  target: (identifier) @_word
  (arguments [(list (atom) @field)
              (list (keywords (pair key: (_) @field)))
              (keywords (pair key: (_) @field))]))
  (#any-of? @_word "defstruct" "defexception"))
; Of an Ecto schema.
((call target: (identifier) @_word (arguments . (atom) @name)) @field (#eq? @_word "field"))

((call target: (identifier) @callee (arguments . (string) @name) (do_block) @code) @callback
  (#set! refine "calls.block"))
