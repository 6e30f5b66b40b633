// Who may read a file on Windows, in the terms of a POSIX mode.
//
// An access list can say far more than a mode, so only two cases are told apart. A file is open to others if
// every user of the machine may read it and no one is barred. Any other counts as private, and what is made
// from it is for its owner alone. That is never more open than the input, though at times less.
#include "core/os/windows_shared.h"

#include "core/os/system.h"

#include <aclapi.h>
#include <sddl.h>
#include <stdio.h>
#include <stdlib.h>

union identity {
    TOKEN_USER user;
    TOKEN_OWNER owner;
    char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
};

/** TokenUser is the user. TokenOwner is who owns the files that they create: for an administrator, a group.
 */
static PSID identify(TOKEN_INFORMATION_CLASS kind, union identity *storage) {
    HANDLE token = NULL;
    DWORD size = 0;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return NULL;
    const bool found = GetTokenInformation(token, kind, storage, sizeof *storage, &size);
    CloseHandle(token);
    return !found ? NULL : kind == TokenUser ? storage->user.User.Sid : storage->owner.Owner;
}

uint32_t pc_os_user_id(void) {
    union identity storage;
    PSID user = identify(TokenUser, &storage);
    return user ? *GetSidSubAuthority(user, *GetSidSubAuthorityCount(user) - 1U) : 1;
}

static bool is_us(PSID owner, TOKEN_INFORMATION_CLASS kind) {
    union identity storage;
    PSID ours = identify(kind, &storage);
    return owner && ours && EqualSid(owner, ours);
}

static const ACCESS_ALLOWED_ACE *entry_at(ACL *list, DWORD index) {
    void *entry = NULL;
    return list && index < list->AceCount && GetAce(list, index, &entry) ? entry : NULL;
}

static bool everyone_reads(ACL *list) {
    bool allowed = !list; // As on FAT.
    const ACCESS_ALLOWED_ACE *entry;
    for (DWORD i = 0; (entry = entry_at(list, i)); i++) {
        if (entry->Header.AceFlags & INHERIT_ONLY_ACE ||
            !(entry->Mask & (FILE_READ_DATA | GENERIC_READ | GENERIC_ALL)))
            continue;
        if (entry->Header.AceType != ACCESS_ALLOWED_ACE_TYPE)
            return false;
        PSID who = (PSID)(uintptr_t)&entry->SidStart;
        allowed |= IsWellKnownSid(who, WinWorldSid) || IsWellKnownSid(who, WinAuthenticatedUserSid) ||
                   IsWellKnownSid(who, WinBuiltinUsersSid);
    }
    return allowed;
}

void pc_windows_describe_access(HANDLE file, struct pc_os_status *status) {
    PSID owner = NULL;
    ACL *list = NULL;
    PSECURITY_DESCRIPTOR descriptor = NULL;
    if (GetSecurityInfo(file, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner,
                        NULL, &list, NULL, &descriptor) != ERROR_SUCCESS)
        return;
    status->owner = is_us(owner, TokenUser) || is_us(owner, TokenOwner) ? pc_os_user_id() : 0;
    status->mode |= everyone_reads(list) ? 044 : 0;
    LocalFree(descriptor);
}

/** For the user and the system, here and in what a folder holds, with nothing inherited. To be freed. */
static PSECURITY_DESCRIPTOR private_descriptor(void) {
    union identity storage;
    PSID user = identify(TokenUser, &storage);
    char *name = NULL, text[256];
    if (!user || !ConvertSidToStringSidA(user, &name))
        return NULL;
    (void)snprintf(text, sizeof text, "D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;%s)", name);
    LocalFree(name);
    PSECURITY_DESCRIPTOR descriptor = NULL;
    ConvertStringSecurityDescriptorToSecurityDescriptorA(text, SDDL_REVISION_1, &descriptor, NULL);
    return descriptor;
}

bool pc_windows_attributes_init(SECURITY_ATTRIBUTES *out, unsigned mode) {
    *out = (SECURITY_ATTRIBUTES){.nLength = sizeof *out,
                                 .lpSecurityDescriptor = mode & 04 ? NULL : private_descriptor()};
    return mode & 04 || out->lpSecurityDescriptor;
}

void pc_windows_attributes_deinit(SECURITY_ATTRIBUTES *attributes) {
    const DWORD cause = GetLastError();
    LocalFree(attributes->lpSecurityDescriptor);
    SetLastError(cause);
}

bool pc_windows_make_private(HANDLE file) {
    PSECURITY_DESCRIPTOR descriptor = private_descriptor();
    const bool done =
        (descriptor &&
         SetKernelObjectSecurity(file, DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION,
                                 descriptor)) ||
        pc_windows_fail();
    LocalFree(descriptor);
    return done;
}

void pc_windows_inherit_anew(wchar_t *path) {
    ACL *list = NULL;
    PSECURITY_DESCRIPTOR descriptor = NULL;
    if (GetNamedSecurityInfoW(path, SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, NULL, NULL, &list, NULL,
                              &descriptor) != ERROR_SUCCESS)
        return;
    bool inherits = false;
    const ACCESS_ALLOWED_ACE *entry;
    for (DWORD i = 0; (entry = entry_at(list, i)); i++)
        inherits |= (entry->Header.AceFlags & INHERITED_ACE) != 0;
    if (inherits) // This keeps the file's own entries, and works out the others again.
        SetNamedSecurityInfoW(path, SE_FILE_OBJECT,
                              DACL_SECURITY_INFORMATION | UNPROTECTED_DACL_SECURITY_INFORMATION, NULL, NULL,
                              list, NULL);
    LocalFree(descriptor);
}

/* A list that bars someone already shows in the mode. */

bool pc_os_access_list_bars_reading(const char *path) {
    (void)path;
    return false;
}

bool pc_os_open_access_list_bars_reading(int fd) {
    (void)fd;
    return false;
}
