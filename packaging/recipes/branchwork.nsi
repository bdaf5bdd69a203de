; Installs for one user, with no need for an administrator.
; for_windows.py defines BUNDLE, ICON, VERSION, INSTALLER and COMPRESSOR.
Unicode true
; Debian's NSIS can make a 64-bit installer, which needs no 32-bit Wine. The one for Windows cannot.
!if /FileExists "${NSISDIR}\Stubs\lzma_solid-amd64-unicode"
    Target amd64-unicode
!endif
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID ${COMPRESSOR}

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Branchwork"
!define PROJECT_TYPE "Branchwork.Project"

Name "Branchwork"
OutFile "${INSTALLER}"
; There is no page to choose another folder, so that what is removed can only be ours.
InstallDir "$LOCALAPPDATA\Programs\Branchwork"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\branchwork.exe"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A program that is running cannot be deleted. Stop there, before it loses its libraries.
!macro RemoveProgram name
    ${Do}
        Delete "$INSTDIR\${name}"
        ${IfNot} ${FileExists} "$INSTDIR\${name}"
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "Close ${name} first." /SD IDCANCEL IDCANCEL`
            Abort
        ${EndIf}
    ${Loop}
!macroend

!macro RemoveBundle
    !insertmacro RemoveProgram branchwork.exe
    !insertmacro RemoveProgram dtengine.exe
    RMDir /r "$INSTDIR\_internal"
!macroend

Section
    !insertmacro RemoveBundle
    SetOutPath "$INSTDIR"
    File /r "${BUNDLE}\*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    CreateShortcut "$SMPROGRAMS\Branchwork.lnk" "$INSTDIR\branchwork.exe"

    WriteRegStr HKCU "Software\Classes\.branchwork" "" "${PROJECT_TYPE}"
    WriteRegStr HKCU "Software\Classes\${PROJECT_TYPE}" "" "Branchwork project"
    WriteRegStr HKCU "Software\Classes\${PROJECT_TYPE}\DefaultIcon" "" "$INSTDIR\branchwork.exe,0"
    WriteRegStr HKCU "Software\Classes\${PROJECT_TYPE}\shell\open\command" "" '"$INSTDIR\branchwork.exe" "%1"'
    ${RefreshShellIcons}

    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "Branchwork"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\branchwork.exe"
    WriteRegStr HKCU "${UNINSTALL_KEY}" Publisher "The Branchwork contributors"
    WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
    ${GetSize} "$INSTDIR" "/S=0K" $0 $1 $2
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize $0
SectionEnd

Section Uninstall
    !insertmacro RemoveBundle
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    RMDir /r "$LOCALAPPDATA\Branchwork\Cache"
    RMDir "$LOCALAPPDATA\Branchwork" ; unless it holds preferences
    Delete "$SMPROGRAMS\Branchwork.lnk"
    DeleteRegKey HKCU "Software\Classes\.branchwork"
    DeleteRegKey HKCU "Software\Classes\${PROJECT_TYPE}"
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
    ${RefreshShellIcons}
SectionEnd
