# Leads a child's process group, and ends it when told. A line on standard
# input asks the processes to end, and the end of the input kills them. The
# parent's death, however sudden, closes the input and so does both.
trap '' HUP INT TERM

read -r _

# Descendants may have started groups of their own.
groups=$(command -p ps -A -o pid= -o ppid= -o pgid= | command -p awk -v root=$$ '
	{ parent[$1] = $2; group[$1] = $3 }
	END {
		ours[root] = 1
		do {
			grew = 0
			for (pid in parent)
				if (!(pid in ours) && (parent[pid] in ours || group[pid] in ours))
					ours[pid] = grew = 1
		} while (grew)
		for (pid in ours)
			if (pid != root && group[pid] == pid)
				print "-" pid
	}')

kill -s TERM -- $groups 0
read -r _
kill -s KILL -- $groups 0
