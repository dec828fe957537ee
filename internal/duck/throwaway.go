package duck

// WithConn lends the one connection of a database in memory, which ends with the call.
func WithConn(settings map[string]string, use func(*Conn) error) error {
	db, err := Open("", settings)
	if err != nil {
		return err
	}
	defer db.Close()
	conn, err := db.Connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	return use(conn)
}
