/* Asks the real libdat2 what it makes of each file named on the command line.
 *
 * libdat2 reads its file once, as it loads, so each file gets a child process.
 * The output for a file is an "entry" line for each key that is listed, followed
 * by the "opens" line of the recorder that dat_ia_openv reaches, if any, and last
 * "exit" with the child's wait status. Strings are in hexadecimal.
 */
#include <dat2/udat.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { room = 256, answers = 100 };

void print_hex(const char *text)
{
	char hex[4096] = "";

	for (int i = 0; text[i] && i < 2000; i++)
		sprintf(hex + 2 * i, "%02x", (unsigned char)text[i]);
	dprintf(answers, " x%s\n", hex);
}

#ifdef RECORDER
void dat_provider_init(const DAT_PROVIDER_INFO *info, const char *params)
{
	dprintf(answers, "opens %s", RECORDER);
	print_hex(params);
}
#else
static void ask(const char *path)
{
	static DAT_PROVIDER_INFO entries[room], *list[room];
	DAT_COUNT count = 0;

	setenv("DAT_OVERRIDE", path, 1);
	void *library = dlopen("libdat2.so.2", RTLD_NOW | RTLD_GLOBAL);
	if (!library)
		_exit(1);
	typeof(dat_registry_list_providers) *list_providers = dlsym(library, "dat_registry_list_providers");
	typeof(dat_ia_openv) *open_adapter = dlsym(library, "dat_ia_openv");

	for (int i = 0; i < room; i++)
		list[i] = &entries[i];
	list_providers(room, &count, list);
	for (DAT_PROVIDER_INFO *entry = entries; entry < entries + count; entry++) {
		DAT_EVD_HANDLE async = DAT_HANDLE_NULL;
		DAT_IA_HANDLE adapter;

		dprintf(answers, "entry u%u.%u/%d", entry->dapl_version_major, entry->dapl_version_minor, entry->is_thread_safe);
		print_hex(entry->ia_name);
		open_adapter(entry->ia_name, 8, &async, &adapter, entry->dapl_version_major,
			     entry->dapl_version_minor, entry->is_thread_safe);
	}
}

int main(int argc, char **argv)
{
	/* libdat2 complains on standard output, and glibc on standard error. */
	int null = open("/dev/null", O_WRONLY);
	dup2(STDOUT_FILENO, answers);
	dup2(null, STDOUT_FILENO);
	dup2(null, STDERR_FILENO);

	for (int i = 1; i < argc; i++) {
		int status;

		if (fork() == 0) {
			alarm(30); /* A corrupt heap can hold a loop. */
			ask(argv[i]);
			exit(0);
		}
		wait(&status);
		dprintf(answers, "\nexit %d\n", status);
	}
	return 0;
}
#endif
