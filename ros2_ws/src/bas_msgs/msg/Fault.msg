# A fault that has latched.

builtin_interfaces/Time stamp
string cause   # its name, as in docs/faults.md
string detail
string remedy
