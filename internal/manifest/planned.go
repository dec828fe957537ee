package manifest

// Layouts lists the layouts of a structure, with nothing in them yet.
func (s *Structure) Layouts() (layouts []Layout) {
	if len(s.Partitionings) == 1 {
		return []Layout{{Name: s.Partitionings[0].Name}}
	}
	for first, a := range s.Partitionings {
		for second, b := range s.Partitionings {
			if first != second {
				layouts = append(layouts, Layout{Name: a.Name + "/" + b.Name, First: first, Second: second})
			}
		}
	}
	return layouts
}

// EntryFields are the fields whose values a set splits by.
func (m *Manifest) EntryFields(set SliceSet) []int {
	if set.Entry < 0 {
		return nil
	}
	return m.Structure.Entries[set.Entry].Fields
}
