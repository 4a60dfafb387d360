(comment) @comment
(ERROR) @opaque
; `<<` merges another mapping into this one.
([(block_mapping_pair key: (_) @name) (flow_pair key: (_) @name)] @key (#not-eq? @name "<<"))
