[(line_comment) (block_comment)] @comment
(import) @import
