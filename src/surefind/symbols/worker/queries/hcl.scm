; A block is named by its last label, and qualified as code refers to it.

(comment) @comment

((block . (identifier) @_word . (_) @owner . (_) @name . (block_start)) @resource
  (#eq? @_word "resource") (#set! in "file"))
((block . (identifier) @_word @owner . (_) @owner . (_) @name . (block_start)) @resource
  (#eq? @_word "data") (#set! in "file"))
((block . (identifier) @owner . (_) @name . (block_start)) @module
  (#eq? @owner "module") (#set! in "file"))
((block . (identifier) @owner . (_) @name . (block_start)) @variable.definition
  (#eq? @owner "output") (#set! in "file"))
((block . (identifier) @_word . (_) @name . (block_start)) @variable.definition
  (#eq? @_word "variable") (#set! in "file") (#set! owner "var"))
((block . (identifier) @owner . (_) @owner . (_) @name . (block_start)) @block (#set! in "file"))
((block . (identifier) @owner (_) @name . (block_start)) @block (#set! in "file"))
((block . (identifier) @name . (block_start)) @block.label (#set! in "file"))
((block . (identifier) @word (_) @name . (block_start)) @block.label (#set! title "{word}.{name}"))

((attribute . (identifier) @name) @variable.value (#set! in "file"))
((block . (identifier) @_word (body (attribute . (identifier) @name) @variable.value))
  (#eq? @_word "locals") (#set! owner "local"))
