; A tag in lower case is HTML's own, and an attribute is a key.
([(jsx_opening_element name: (identifier) @label) (jsx_closing_element name: (identifier) @label)
  (jsx_self_closing_element name: (identifier) @label)]
  (#match? @label "^[a-z]"))
(jsx_attribute . (property_identifier) @label)
